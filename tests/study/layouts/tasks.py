"""Files of well-known tasks, as their programs save them and as they are shared."""

import numpy as np
import pandas as pd

from layouts.common import draws, keys, layout, levels, saved, with_practice

COLOURS = np.array(["red", "green", "blue", "yellow"])


def four_colours(data):
    """The ink of a Stroop word, the word, and the colour that was answered."""
    rng = draws(data)
    ink = rng.integers(4, size=len(data))
    word = np.where(data.level == "easy", ink, (ink + rng.integers(1, 4, len(data))) % 4)
    said = np.where(data.correct == 1, ink, (ink + rng.integers(1, 4, len(data))) % 4)
    return ink, word, said


@layout
def eprime_flanker_with_feedback(data, folder):
    """Practice uses the same slide, and only the name of its list tells it apart."""
    d = with_practice(data)
    clock = (d.ms + 2000).groupby(d.subject).cumsum()
    table = {
        "ExperimentName": "ANT",
        "Subject": d.subject,
        "Session": 1,
        "Handedness": np.where(d.subject == 2, "left", "right"),
        "Sex": np.where(d.subject == 1, "male", "female"),
        "SessionTime": d.subject.map("1{}:04:55".format),
        "Block": np.where(d.practice, 1, 2 + (d.trial - 1) // 100),
        "Running[Block]": np.where(d.practice, "TrainList", "ExpList"),
        "SubTrial": d.groupby("subject").cumcount() + 1,
        "DurationOfFixation": (d.jitter * 2000).astype(int),
        "FlankerType": levels(d, "congruent", "incongruent"),
        "TargetDirection": d.target,
        "TargetPosition": draws(d).choice(["up", "down"], len(d)),
        "SlideTarget.ACC": d.correct,
        "SlideTarget.CRESP": keys(d.target, 1, 3),
        "SlideTarget.OnsetTime": clock,
        "SlideTarget.OnsetToOnsetTime": d.ms + 17,
        "SlideTarget.RESP": keys(d.choice, 1, 3),
        "SlideTarget.RT": d.ms,
        "Blank.Duration": 9000 - d.ms,
    }
    return saved(table, folder / "ant.txt", sep="\t")


@layout
def eprime_stroop_with_four_keys(data, folder):
    ink, word, said = four_colours(data)
    table = {"Subject": data.subject, "Trial": data.trial, "Ink": COLOURS[ink]}
    table |= {"Word": COLOURS[word], "Congruency": levels(data, "con", "inc")}
    table |= {"Stim.ACC": data.correct, "Stim.CRESP": ink + 1, "Stim.RESP": said + 1}
    return saved(table | {"Stim.RT": data.ms}, folder / "stroop.csv"), None


@layout
def psychopy_stroop_with_four_keys(data, folder):
    ink, word, said = four_colours(data)
    arrows = np.array(["left", "down", "right", "up"])
    table = {"text": COLOURS[word], "letterColor": COLOURS[ink], "corrAns": arrows[ink]}
    table |= {"congruent": levels(data, 1, 0), "trials.thisN": data.trial - 1}
    table |= {"resp.keys": arrows[said], "resp.rt": data.rt, "participant": data.subject}
    return saved(table, folder / "stroop.csv"), None


@layout
def psychopy_with_two_loops(data, folder):
    """Practice has its own keyboard, and the instructions have a row of their own."""
    for person, d in with_practice(data).groupby("subject"):
        rows = [{"instr_key.keys": "space", "instr_key.rt": 11.3 + person}]
        for i, x in enumerate(d.itertuples()):
            loop, key = ("loop1", "key_resp") if x.practice else ("loop2", "key_resp_2")
            row = {"coh": {"easy": 0.4, "hard": 0.1}[x.level], "corrAns": x.target}
            row |= {"dir": {"left": 180, "right": 0}[x.target], f"{loop}.thisN": i}
            row |= {f"{loop}.thisRepN": i // 4, f"{loop}.thisTrialN": i % 4}
            row |= {"dots.started": 20 + 2.1 * i + x.jitter, f"{key}.keys": x.choice}
            rows.append(row | {f"{key}.corr": x.correct, f"{key}.rt": x.rt})
        table = pd.DataFrame(rows).assign(participant=f"p{person}", session="001", frameRate=60.01)
        saved(table, folder / f"p{person}_dots_2023-03-0{person}_10h15.csv", encoding="utf-8-sig")
    return folder


@layout
def psychopy_keys_in_lists(data, folder):
    table = {"wordType": levels(data, "HF", "LF"), "corrAns": keys(data.target)}
    table |= {"key_resp.keys": keys(data.choice).map("['{}']".format)}
    table |= {"key_resp.corr": data.correct, "key_resp.rt": data.rt.map("[{}]".format)}
    return saved(table | {"participant": data.subject}, folder / "ldt.csv")


@layout
def opensesame_lexical_decision(data, folder):
    for person, d in with_practice(data).groupby("subject"):
        table = {"category": levels(d, "word", "pseudoword"), "correct": d.correct}
        table |= {"correct_response": levels(d, "z", "m"), "practice": d.practice.astype(int)}
        table |= {"response": np.where((d.level == "easy") == (d.correct == 1), "z", "m")}
        table |= {"stim": [f"w{i}x" for i in draws(d).permutation(len(d))]}
        table |= {"response_time": d.ms + 0.25, "subject_nr": 0, "height": 768}
        saved(table, folder / f"subject-{person}.csv")
    return folder, data.assign(rt=data.rt + 0.00025)


@layout
def jspsych_recognition(data, folder):
    """Words are judged for their pleasantness at study, and as old or new at test."""
    rows = []
    for person, d in data.groupby("subject"):
        shared = {"subject_id": f"k{person}x8qz", "trial_type": "html-keyboard-response"}
        for x in d.head(80).itertuples():
            judged = {
                "task": "study",
                "rt": round(1500 * x.jitter + x.ms),
                "response": "12"[x.ms % 2],
            }
            rows.append(shared | judged | {"stimulus": f"word{x.trial}"})
        for x in d.itertuples():
            row = {"task": "test", "rt": x.ms, "response": x.choice[0], "strength": x.level}
            row |= {"stimulus": f"word{x.trial}", "old": x.target == "left"}
            rows.append(shared | row | {"correct": str(bool(x.correct)).lower()})
    return saved(rows, folder / "memory.csv")


@layout
def jspsych_key_codes(data, folder):
    rows = []
    for i, x in enumerate(data.itertuples()):
        shared = {"workerId": f"A{x.subject}ZZ", "time_elapsed": 1500 * i}
        arrows = {"left": "<", "right": ">"}
        flank = arrows[x.target] if x.level == "easy" else "<>".replace(arrows[x.target], "")
        rows.append(shared | {"test_part": "fixation", "stimulus": "+"})
        row = {"test_part": "test", "stimulus": flank * 2 + arrows[x.target] + flank * 2}
        row |= {"rt": x.ms, "key_press": {"left": 37, "right": 39}[x.choice]}
        row |= {"stim_type": {"easy": "congruent", "hard": "incongruent"}[x.level]}
        rows.append(shared | row | {"correct": bool(x.correct)})
    return saved(rows, folder / "flanker.csv")


@layout
def inquisit_with_numbered_blocks(data, folder):
    d = with_practice(data)
    table = {"build": "6.6.1", "date": "2022-04-05", "subject": d.subject + 10, "group": 1}
    table |= {"blockcode": np.where(d.practice, "practiceblock", "testblock")}
    table |= {"blocknum": np.where(d.practice, 2, 4 + (d.trial - 1) // 50), "trialnum": d.trial}
    table |= {"trialcode": levels(d, "compatible_", "incompatible_") + d.target}
    table |= {"values.congruence": levels(d, 1, 2), "response": keys(d.choice, 18, 23)}
    table |= {"correct": d.correct, "latency": d.ms, "values.iti": (d.jitter * 1000).astype(int)}
    return saved(table, folder / "simon_raw.iqdat", sep="\t")


@layout
def bids_flanker(data, folder):
    for (person, run), d in data.groupby(["subject", (data.trial - 1) // 100 + 1]):
        kind = levels(d, "congruent", "incongruent")
        outcome = d.correct.map({1: "correct", 0: "incorrect"})
        table = {"onset": (10 + 8 * d.jitter).cumsum().round(1), "duration": 2.0}
        table |= {"trial_type": kind + "_" + outcome, "response_time": d.rt}
        table |= {"correctness": outcome, "StimVar": 2, "Rsponse": 2 - d.correct, "Stimulus": kind}
        name = f"sub-0{person}/func/sub-0{person}_task-flanker_run-{run}_events.tsv"
        saved(table, folder / name, sep="\t")
    saved(
        {"participant_id": ["sub-01", "sub-02", "sub-03"], "age": 21},
        folder / "participants.tsv",
        sep="\t",
    )
    return folder


@layout
def bids_gambles(data, folder):
    """Nothing is right or wrong: a gamble is accepted or not."""
    for person, d in data.groupby("subject"):
        table = {"onset": 8.0 * d.trial, "duration": 4, "gain": levels(d, 40, 20), "RT": d.rt}
        table |= {"participant_response": np.where(d.correct == 1, "accept", "reject")}
        saved(table, folder / f"sub-00{person}_task-MGT_events.tsv", sep="\t")
    return folder


@layout
def psytoolkit_status_codes(data, folder):
    """The status is 1 for right, 2 for wrong and 3 for too slow."""
    missed = data.ms >= 2000
    d = data.assign(status=(2 - data.correct).mask(missed, 3), ms=data.ms.clip(upper=2000))
    table = {"participant": d.subject.map("s.{}f3a.txt".format), "blockname": "real"}
    table |= {"compatible": levels(d, 1, 0), "tablerow": levels(d, 1, 3) + keys(d.target, 0, 1)}
    return saved(table | {"status": d.status, "RT": d.ms}, folder / "all.csv"), data[~missed]


@layout
def lab_js_with_senders(data, folder):
    rows = []
    for x in data.itertuples():
        trial = {"openLabId": f"6a{x.subject}f", "congruency": x.level, "side": x.target}
        rows.append(
            trial | {"sender": "Fixation", "duration": 499.5 + x.jitter, "ended_on": "timeout"}
        )
        answer = {"response": x.choice, "correctResponse": x.target, "correct": x.correct == 1}
        rows.append(trial | answer | {"sender": "Screen", "duration": x.ms, "ended_on": "response"})
        rows.append(trial | {"sender": "Trial", "duration": x.ms + 517, "ended_on": "completion"})
    return saved(rows, folder / "labjs.csv")


@layout
def gorilla_responses_only(data, folder):
    table = {"Participant Private ID": 9_100_000 + data.subject, "Trial Number": data.trial}
    table |= {"Task Name": "LDT", "Response Type": "response", "Response": data.choice}
    table |= {"Reaction Time": data.ms, "Absolute Reaction Time": data.ms + 500}
    table |= {"Correct": data.correct, "Spreadsheet: answer": data.target}
    table |= {
        "Spreadsheet: frequency": levels(data, "high", "low"),
        "Store: score": data.groupby("subject").correct.cumsum(),
    }
    return saved(table, folder / "data_exp_9-v2_task-x.csv")


@layout
def errors_coded_as_one(data, folder):
    table = {"pp": data.subject, "blk": (data.trial - 1) // 40, "cong": levels(data, 1, -1)}
    return saved(table | {"err": 1 - data.correct, "rt": data.ms}, folder / "simon.csv")


@layout
def single_letters(data, folder):
    table = {"s": data.subject, "D": data.level, "S": data.target, "R": data.choice}
    return saved(table | {"t": data.rt}, folder / "d.csv")


@layout
def dutch_errors(data, folder):
    table = {"ppn": data.subject, "leeftijd": 20 + data.subject, "conditie": levels(data, "A", "B")}
    return saved(table | {"fout": 1 - data.correct, "tijd": data.ms}, folder / "d.csv", sep=";")


@layout
def japanese_names(data, folder):
    table = {"被験者": data.subject, "試行": data.trial, "条件": levels(data, "一致", "不一致")}
    table |= {"正誤": data.correct.map({1: "正", 0: "誤"}), "反応時間": data.ms}
    return saved(table, folder / "d.csv")


@layout
def confidence_database(data, folder):
    rng = draws(data)
    table = {"Subj_idx": data.subject, "Stimulus": keys(data.target, 1, 2)}
    table |= {
        "Response": keys(data.choice, 1, 2),
        "Confidence": data.correct + rng.integers(1, 4, len(data)),
    }
    table |= {"RT_dec": data.rt, "RT_conf": rng.lognormal(-0.7, 0.5, len(data)).round(3)}
    return saved(table | {"Contrast": levels(data, 0.2, 0.05)}, folder / "data_Lab_2020.csv")


@layout
def signed_coherence(data, folder):
    table = {"subj": data.subject, "coh": levels(data, 25.6, 6.4) * keys(data.target, -1, 1)}
    table |= {"choice": keys(data.choice, 0, 1), "rt": data.rt}
    return saved(table, folder / "dots.csv"), data.assign(upper=data.choice == "right")


@layout
def food_choices(data, folder):
    worse = draws(data).integers(1, 6, len(data))
    better = worse + levels(data, 3, 1)
    left = data.target == "left"
    table = {"subject": data.subject, "trial": data.trial, "rt": data.ms}
    table |= {
        "leftrating": np.where(left, better, worse),
        "rightrating": np.where(left, worse, better),
    }
    table |= {"choice": keys(data.choice, 1, 0)}
    expected = data.assign(upper=data.choice == "left", level=10 * worse + better)
    return saved(table, folder / "food.csv"), expected


@layout
def sorted_by_condition(data, folder):
    """Two groups of people, in a table that was sorted before it was shared."""
    d = data.sort_values(["level", "subject", "correct"])
    table = {"ID": d.subject, "grp": np.where(d.subject == 1, "old", "young")}
    table |= {"diff": d.level, "acc": d.correct, "RT": d.rt}
    return saved(table, folder / "tidy.csv")


@layout
def outliers_flagged(data, folder):
    table = {"id": data.subject, "stim_cat": keys(data.target, "word", "nonword")}
    table |= {"frequency": data.level, "response": keys(data.choice, "word", "nonword")}
    table |= {"rt": data.rt, "censor": data.rt > 1.6}
    return saved(table, folder / "speed_acc.csv")


@layout
def three_keys_and_accuracy(data, folder):
    rng = draws(data)
    place = rng.integers(3, size=len(data))
    pressed = np.where(data.correct == 1, place, (place + rng.integers(1, 3, len(data))) % 3)
    table = {"sujeto": data.subject, "dificultad": data.level, "pos": place + 1}
    table |= {"tecla": np.array(list("bnm"))[pressed], "acierto": data.correct, "tr": data.ms}
    return saved(table, folder / "datos.csv"), None


@layout
def accuracy_with_minus_one(data, folder):
    """A missed trial has the accuracy -1, and the time -1."""
    missed = data.rt > 1.5
    table = {
        "SubNum": data.subject,
        "SetSize": levels(data, 2, 6),
        "Probe": keys(data.target, 0, 1),
    }
    table |= {"Acc": data.correct.mask(missed, -1), "RT": data.rt.mask(missed, -1)}
    return saved(table, folder / "sternberg.csv"), data[~missed]


@layout
def two_sessions_with_numbers_reused(data, folder):
    """Each experiment numbers its people from 1."""
    last = data.subject == data.subject.max()
    table = {"exp": np.where(last, "E2", "E1"), "sub": data.subject.mask(last, 1)}
    table |= {"trial": data.trial, "cond": data.level, "cor": data.correct, "rt": data.ms}
    return saved(table, folder / "both.csv")
