"""The same simulated trials, laid out as experiment programs and labs save them.

Each layout takes the trials and a folder, writes its files, and gives the source to read. It may
also give the trials that a right study uses, if those are not simply all of them.
"""

import json
import shutil

import numpy as np
import pandas as pd

import ddmlab

LAYOUTS = {}
DRIFT = {"by": "level", "value": {"easy": 2.4, "hard": 1.0}}


def simulated(seed, people=3, trials=100, **values):
    """Shuffled trials with a `subject`, `level`, `target`, `choice`, `correct`, `rt` and `ms`."""
    rng = np.random.default_rng(seed)
    parameters = {"a": {"value": 1.4, "sd": 0.2}, "v": DRIFT, "ter": {"value": 0.32, "sd": 0.04}}
    model = ddmlab.Model(parameters=parameters | values)
    design = {"level": ["easy", "hard"], "target": ["left", "right"]}
    data = ddmlab.simulate(model, design, trials=trials // 2, subjects=people, seed=seed)
    data = data.sample(frac=1, random_state=seed).sort_values("subject", kind="stable")
    data = data.rename(columns={"response": "correct"}).reset_index(drop=True)
    other = data.target.map({"left": "right", "right": "left"})
    return data.assign(
        subject=data.subject.astype(int),
        trial=data.groupby("subject").cumcount() + 1,
        choice=data.target.where(data.correct == 1, other),
        rt=data.rt.round(3),
        ms=(data.rt.round(3) * 1000).round().astype(int),
        jitter=rng.uniform(0.4, 0.9, len(data)).round(3),
    )


def layout(write):
    LAYOUTS[write.__name__] = write
    return write


def saved(table, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(table).to_csv(path, **{"index": False} | options)
    return path


def with_practice(data, count=12):
    """Slow trials before each subject's own, marked by the column `practice`."""
    first = data.groupby("subject").tail(count)
    first = first.assign(practice=True, rt=first.rt + 0.5, ms=first.ms + 500, trial=0)
    both = pd.concat([first, data.assign(practice=False)])
    return both.sort_values("subject", kind="stable").reset_index(drop=True)


def keys(sides, left="f", right="j"):
    return sides.map({"left": left, "right": right})


@layout
def eprime_merged(data, folder):
    """Practice has its own slide, and a missed response has the time 0 and counts as an error."""
    d = with_practice(data)
    missed, onset = d.rt > 1.5, (d.ms + 1500).groupby(d.subject).cumsum() + 20_000
    table = {
        "ExperimentName": "Dots",
        "Subject": d.subject + 100,
        "Session": 1,
        "Age": 19 + d.subject,
        "Display.RefreshRate": 59.9 + d.subject / 100,
        "RandomSeed": d.subject * -918_273,
        "Welcome.RT": 3000 + 731 * d.subject,
        "Block": np.where(d.practice, 1, 2 + (d.trial - 1) // 50),
        "Procedure[Block]": np.where(d.practice, "PracProc", "BlockProc"),
        "Running[Trial]": np.where(d.practice, "PracList", "TrialList"),
        "Trial": d.trial,
        "CorrectAnswer": keys(d.target, 1, 2),
        "Noise": d.level,
        "Fixation.OnsetDelay": (d.jitter * 20).astype(int),
    }
    for slide, own in (("PracSlide", d.practice), ("Target", ~d.practice)):
        columns = {
            "ACC": d.correct.mask(missed, 0),
            "CRESP": keys(d.target, 1, 2),
            "OnsetTime": onset,
            "RESP": keys(d.choice, 1, 2).mask(missed),
            "RT": d.ms.mask(missed, 0),
            "RTTime": (onset + d.ms).mask(missed, 0),
        }
        table |= {f"{slide}.{name}": x.where(own).astype("Int64") for name, x in columns.items()}
    text = "C:\\dots\\merged.emrg2\n" + pd.DataFrame(table).to_csv(sep="\t", index=False)
    (folder / "merged.txt").write_text(text, encoding="utf-16")
    return folder / "merged.txt", data[data.rt <= 1.5]


@layout
def opensesame_everything_logged(data, folder):
    """A file each, with running means, copies of each variable, and timeouts that are errors."""
    for person, d in with_practice(data).groupby("subject"):
        d = d.reset_index(drop=True)
        missed = d.ms >= 1500
        ms, correct = d.ms.mask(missed, 1501 + d.index % 2), d.correct.mask(missed, 0)
        response, clock = keys(d.choice, "z", "m").mask(missed, "None"), (ms + 900).cumsum()
        table = {
            "acc": (100 * correct.expanding().mean()).round(),
            "accuracy": (100 * correct.expanding().mean()).round(),
            "average_response_time": ms.expanding().mean().round(),
            "avg_rt": ms.expanding().mean().round(),
            "background": "black",
            "correct": correct,
            "correct_keyboard_response": correct,
            "correct_response": keys(d.target, "z", "m"),
            "count_practice_loop": 0,
            "count_trial_sequence": d.index,
            "live_row": d.index % 4,
            "practice": np.where(d.practice, "yes", "no"),
            "response": response,
            "response_keyboard_response": response,
            "response_time": ms,
            "response_time_instructions": 4000 + person,
            "response_time_keyboard_response": ms,
            "subject_nr": person,
            "subject_parity": ["even", "odd"][person % 2],
            "time_keyboard_response": clock,
            "total_correct": correct.cumsum(),
            "total_response_time": ms.cumsum(),
            "visibility": d.level,
        }
        saved(table, folder / f"subject-{person}.csv", quoting=1)
    return folder, data[data.ms < 1500]


@layout
def psychopy_folder(data, folder):
    for person, d in with_practice(data).groupby("subject"):
        d = d.reset_index(drop=True)
        missed, clock = d.rt > 1.6, (d.rt + d.jitter).cumsum()
        table = pd.DataFrame({"coh": d.level.map({"easy": 0.4, "hard": 0.1}), "corrAns": d.target})
        for loop, own in (("prac_trials", d.practice), ("trials", ~d.practice)):
            table[f"{loop}.thisRepN"] = (d.index // 4).where(own)
            table[f"{loop}.thisN"] = d.index.where(own)
        table = table.assign(
            **{
                "iti": d.jitter,
                "key_resp.started": clock,
                "key_resp.keys": d.choice.mask(missed, "None"),
                "key_resp.corr": d.correct.mask(missed, 0),
                "key_resp.rt": d.rt.mask(missed),
                "key_resp.duration": (0.05 + d.jitter**4 / 3).mask(missed),
            }
        )
        welcome = pd.DataFrame({"key_resp_2.keys": ["space"], "key_resp_2.rt": [4.1 + person]})
        table = pd.concat([welcome, table]).assign(participant=f"{person:03}", session="001")
        saved(
            table.assign(date=f"2024-03-0{person}"),
            folder / f"{person:03}_dots_2024-03-0{person}.csv",
        )
        (folder / f"{person:03}_dots.psydat").write_bytes(b"\x80\x04")
    return folder, data[data.rt <= 1.6]


def jspsych_records(data):
    for person, d in with_practice(data).groupby("subject"):
        shared = {"run_id": person, "PROLFIC_PID": f"5f{person * 7919:022x}"}
        screens = [{"trial_type": "instructions", "rt": 8000 + 900 * person}]
        for x in d.itertuples():
            screens.append({"trial_type": "html-keyboard-response", "stimulus": "+", "rt": None})
            screens.append(
                {
                    "trial_type": "html-keyboard-response",
                    "stimulus": f"<img src='{x.level}_{x.target}.png'>",
                    "rt": x.ms,
                    "response": f"arrow{x.choice}",
                    "phase": "practice" if x.practice else "test",
                    "signal": x.level,
                    "correct": bool(x.correct),
                }
            )
            if x.trial % 50 == 49:
                rest = {"stimulus": "Rest", "rt": 20 * x.ms, "response": " "}
                screens.append({"trial_type": "html-keyboard-response"} | rest)
        for i, screen in enumerate(screens):
            yield screen | shared | {"trial_index": i, "time_elapsed": 9000 + 811 * i}


@layout
def jspsych_json(data, folder):
    (folder / "data.json").write_text(json.dumps(list(jspsych_records(data))))
    return folder / "data.json"


@layout
def jspsych_csv(data, folder):
    return saved(jspsych_records(data), folder / "data.csv", na_rep="null", quoting=1)


@layout
def gorilla(data, folder):
    """Every screen is a row, with a time, and counts as incorrect."""
    rows = []
    for person, d in with_practice(data).groupby("subject"):
        own = [{"Trial Number": "BEGIN TASK"}]
        start = {"Zone Type": "continue_button", "display": "instructions"}
        own.append(start | {"Trial Number": 1, "Reaction Time": 9000.5 + person})
        for x in d.itertuples():
            trial = {
                "Trial Number": x.trial,
                "display": "practice" if x.practice else "task",
                "ANSWER": x.target,
                "Type": x.level,
            }
            fixation = {"Zone Type": "fixation", "Reaction Time": 499 + 3 * x.jitter}
            own.append(trial | fixation | {"Screen Number": 1})
            answer = {"Response": x.choice, "Attempt": 1, "Correct": x.correct}
            zone = {"Zone Type": "response_keyboard", "Reaction Time": x.ms, "Screen Number": 2}
            own.append(trial | zone | answer)
        own.append({"Trial Number": "END TASK", "Reaction Time": 400_000 + person})
        who = {
            "Schedule ID": 700 + person,
            "Participant Public ID": "BLINDED",
            "Participant Private ID": 508_750 + 3 * person,
            "Participant Browser": ["Chrome", "Firefox"][person % 2],
        }
        rows += [{"Event Index": i + 1} | who | {"Correct": 0} | x for i, x in enumerate(own)]
    table = pd.DataFrame(rows)
    path = saved(table.assign(Incorrect=1 - table.Correct), folder / "data_exp_1-v1_task-ab12.csv")
    path.write_text(path.read_text() + "END OF FILE\n")
    return path


@layout
def inquisit(data, folder):
    """Instructions are trials, and a timeout has the response 0 and the limit for its latency."""
    rows = []
    for person, d in with_practice(data).groupby("subject"):
        shared = {"build": "6.6.1", "date": 30_124, "subject": person, "group": 1 + person % 2}
        intro = {"blockcode": "intro", "blocknum": 1, "trialcode": "instructions", "trialnum": 1}
        rows.append(shared | intro | {"response": 57, "correct": 1, "latency": 7000 + person})
        for x in d.itertuples():
            place = {
                "blockcode": "practice" if x.practice else "test",
                "blocknum": 2 if x.practice else 3,
                "trialcode": x.level,
                "trialnum": x.trial,
            }
            answer = {"response": 18 if x.choice == "left" else 23, "correct": x.correct}
            if x.ms >= 1750:
                answer = {"response": 0, "correct": 0}
            rows.append(shared | place | answer | {"latency": min(x.ms, 1750)})
    return saved(rows, folder / "dots_raw.iqdat", sep="\t"), data[data.ms < 1750]


@layout
def bids_with_sessions(data, folder):
    saved({"participant_id": ["sub-01"], "age": [20]}, folder / "participants.tsv", sep="\t")
    (folder / "dataset_description.json").write_text('{"Name": "Dots"}')
    for (person, session, run), d in data.groupby(
        ["subject", (data.trial - 1) // 100 + 1, (data.trial - 1) // 50 % 2 + 1]
    ):
        missed = d.rt > 2
        table = {
            "onset": (3 + d.jitter).cumsum().round(3),
            "duration": 2.0,
            "trial_type": d.level,
            "response_time": d.rt.mask(missed),
            "correctness": d.correct.map({1: "correct", 0: "incorrect"}).mask(missed),
            "stim_file": d.trial.map("dots{}.png".format),
        }
        name = f"sub-0{person}_ses-{session}_task-dots_run-{run}_events.tsv"
        path = folder / f"sub-0{person}" / f"ses-{session}" / "func" / name
        saved(table, path, sep="\t", na_rep="n/a")
    return folder, data[data.rt <= 2]


@layout
def german_spreadsheet(data, folder):
    table = {
        "Versuchsperson": data.subject.map("VP{:02}".format),
        "Durchgang": data.trial,
        "Bedingung": data.level.map({"easy": "leicht", "hard": "schwer"}),
        "Pause": data.jitter,
        "Reaktionszeit": data.rt,
        "Richtig": data.correct,
    }
    return saved(table, folder / "daten.csv", sep=";", decimal=",", encoding="cp1252")


@layout
def french_choices(data, folder):
    sides = {"left": "gauche", "right": "droite"}
    table = {
        "sujet": data.subject.map({1: "Anne", 2: "Luc", 3: "Zoé"}),
        "essai": data.trial,
        "niveau": data.level,
        "cible": data.target.map(sides),
        "touche": data.choice.map(sides),
        "TR": data.ms,
    }
    return saved(table, folder / "essais.csv")


@layout
def matrix_without_header(data, folder):
    columns = [data.subject, data.trial, (data.level == "easy") + 1, data.correct, data.rt]
    return saved(np.column_stack(columns), folder / "all.txt", sep=" ", header=False)


@layout
def r_table_with_derived_columns(data, folder):
    table = {
        "subj": data.subject,
        "item": (data.trial * 7) % 200,
        "freq": data.level,
        "prev_acc": data.correct.shift(),
        "prevRT": data.ms.shift(),
        "logRT": np.log(data.ms),
        "RT": data.ms,
        "slow": data.ms > data.ms.median(),
        "ACC": data.correct == 1,
    }
    return saved(table, folder / "clean.csv", index=True, na_rep="NA")


@layout
def runs_in_file_names(data, folder):
    for (person, run), d in data.groupby(["subject", (data.trial - 1) // 100 + 1]):
        table = {"trial": d.trial, "snr": d.level, "stim": d.target, "resp": d.choice, "rt": d.rt}
        saved(table, folder / f"P{person:02}_run{run}.csv")
    return folder


@layout
def ratings_beside_the_decision(data, folder):
    sure = 1 + data.correct + (data.rt < 0.5) + (data.jitter + data.subject / 10 > 0.95)
    table = {
        "worker_id": data.subject.map("A{}X9Q".format),
        "difficulty": data.level,
        "iscorrect": data.correct,
        "rt_dec": data.rt,
        "conf": sure,
        "rt_conf": data.rt.sample(frac=1, random_state=0).to_numpy() * 0.8,
    }
    return saved(table, folder / "confidence.csv")


@layout
def sorted_by_trial(data, folder):
    d = data.sort_values(["trial", "subject"])
    table = {"trial": d.trial, "participant_code": d.subject, "load": d.level}
    return saved(table | {"err": 1 - d.correct, "rt_ms": d.ms}, folder / "long.tsv", sep="\t")


@layout
def lab_js(data, folder):
    """Each component is a row, and its time is called `duration`."""
    rows = []
    for x in data.itertuples():
        shared = {"openLabId": f"65a{x.subject}f0", "contrast": x.level, "side": x.target}
        rows.append(
            shared | {"sender": "Fixation", "duration": 500 + x.jitter, "ended_on": "timeout"}
        )
        answer = {"response": x.choice, "correctResponse": x.target, "correct": bool(x.correct)}
        rows.append(
            shared | {"sender": "Stimulus", "duration": x.ms, "ended_on": "response"} | answer
        )
        rows.append(shared | {"sender": "Trial", "duration": x.ms + 520, "ended_on": "completion"})
    return saved(rows, folder / "export.csv")


@layout
def psytoolkit_files(data, folder):
    """No header, and a status that is 1 for right, 2 for wrong and 3 for too slow."""
    for person, d in with_practice(data).groupby("subject"):
        status = (2 - d.correct).mask(d.ms >= 2000, 3)
        block = np.where(d.practice, "training", "main")
        table = {"block": block, "level": d.level, "status": status, "rt": d.ms.clip(upper=2000)}
        saved(
            table, folder / f"dots.2024-03-0{person}.{person * 4099:x}.txt", sep=" ", header=False
        )
    return folder, data[data.ms < 2000]


@layout
def block_zero_is_practice(data, folder):
    d = with_practice(data)
    block = np.where(d.practice, 0, 1 + (d.trial - 1) // 50)
    table = {"sub": d.subject, "blk": block, "cond": d.level, "acc": d.correct, "rt": d.ms}
    return saved(table, folder / "exp1.dat", sep=" ")


@layout
def counterbalanced_keys(data, folder):
    """The keys are swapped for every other subject, and only the answer key says so."""
    swapped = data.subject % 2 == 0
    table = {
        "ID": data.subject,
        "Prime": data.level,
        "Category": keys(data.target, "word", "nonword"),
        "CRESP": keys(data.target).mask(swapped, keys(data.target, "j", "f")),
        "RESP": keys(data.choice).mask(swapped, keys(data.choice, "j", "f")),
        "Latency": data.ms,
    }
    pd.DataFrame(table).to_excel(folder / "lexical.xlsx", index=False)
    return folder / "lexical.xlsx"


@layout
def cue_validity_without_names(data, folder):
    """A valid cue is as common as a right answer, and no name says which is which."""
    table = {
        "s": data.subject.map("s{}".format),
        "x1": (data.jitter < 0.8).astype(int),
        "x2": data.level,
        "y1": data.correct,
        "y2": data.rt,
    }
    return saved(table, folder / "posner.csv")


@layout
def two_slides_in_each_trial(data, folder):
    """A rating follows each decision, with a time and an accuracy column of its own."""
    rating = (data.ms.sample(frac=1, random_state=1).to_numpy() * 1.7).round()
    table = {
        "Subject": data.subject,
        "Level": data.level,
        "Rate.ACC": 0,
        "Rate.RESP": 1 + data.trial * 7 % 5,
        "Rate.RT": rating,
        "Stim.ACC": data.correct,
        "Stim.RT": data.ms,
    }
    return saved(table, folder / "export.txt", sep="\t")


@layout
def old_jspsych(data, folder):
    """Keys are numbers, and a screen with no response has -1 for its key and its time."""
    rows = []
    for person, d in data.groupby("subject"):
        shared = {"trial_type": "single-stim", "workerId": f"A{person}QX7"}
        rows.append(shared | {"rt": 5000 + person, "key_press": 32, "trial_type": "text"})
        for x in d.itertuples():
            rows.append(shared | {"rt": -1, "key_press": -1, "test_part": "fixation"})
            key = {"key_press": 70 if x.choice == "left" else 74, "correct": x.correct == 1}
            if x.ms > 1400:
                key = {"rt": -1, "key_press": -1, "correct": False}
            rows.append(shared | {"rt": x.ms, "test_part": "test", "stim_type": x.level} | key)
    return saved(rows, folder / "all.csv"), data[data.ms <= 1400]


@layout
def feedback_as_a_row(data, folder):
    """Each trial is followed by a feedback screen, which copies its columns and waits for a key."""
    rows = []
    for x in data.itertuples():
        shared = {"subject": x.subject, "cond": x.level, "correct": x.correct}
        rows.append(shared | {"event": "target", "rt": x.ms})
        rows.append(shared | {"event": "feedback", "rt": int(300 / x.jitter**2)})
    return saved(rows, folder / "events.csv")


@layout
def folders_named_for_people(data, folder):
    for person, d in data.groupby("subject"):
        name = ["ab", "kt", "mw"][person - 1]
        table = {"coherence": d.level, "correct": d.correct, "RT": d.rt}
        saved(table, folder / name / f"{name}_dots.csv")
    return folder


@layout
def one_id_in_every_file(data, folder):
    """Nobody changed the default subject number."""
    for person, d in data.groupby("subject"):
        table = {"subject_nr": 0, "cond": d.level, "correct": d.correct, "response_time": d.ms}
        saved(table, folder / f"subject-{person}.csv")
    return folder


@layout
def clock_named_as_a_time(data, folder):
    """`resp_time` is when the key was pressed, and `secs` is how long that took."""
    onset = (data.rt + 2).groupby(data.subject).cumsum()
    table = {"subjID": data.subject, "diff": data.level, "stim_time": onset}
    table |= {"resp_time": onset + data.rt, "secs": data.rt, "hit": data.correct}
    return saved(table, folder / "ptb.csv")


@layout
def correct_is_the_answer(data, folder):
    table = {"pp": data.subject, "snr": data.level, "correct": keys(data.target, 0, 1)}
    return saved(table | {"key": keys(data.choice, 0, 1), "rt": data.rt}, folder / "t.csv")


@layout
def reward_and_hand(data, folder):
    """Two columns follow from the response, and neither is a condition."""
    table = {
        "Participant": data.subject,
        "gain": 5 * data.correct,
        "finger": keys(data.choice, 2, 7),
    }
    table |= {"set_size": data.level.map({"easy": 2, "hard": 8}), "Correct": data.correct}
    return saved(table | {"Reaction Time (ms)": data.ms}, folder / "search.csv")


@layout
def minus_one_for_a_miss(data, folder):
    missed = data.rt > 1.2
    table = {"sub": data.subject, "noise": data.level, "acc": data.correct.mask(missed, -1)}
    return saved(table | {"rt": data.rt.mask(missed, -1)}, folder / "t.csv"), data[~missed]


@layout
def long_ids_and_phases(data, folder):
    d = with_practice(data)
    table = {
        "Response ID": 10**17 + d.subject * 37,
        "Phase": np.where(d.practice, "Übung", "Test"),
        "Stimulus Type": d.level,
        "Accuracy": d.correct.map({1: "Correct", 0: "Incorrect"}),
        "RT": d.ms,
    }
    return saved(table, folder / "t.csv")


@layout
def testable_files(data, folder):
    """Details of the person stand above the trials."""
    for person, d in data.groupby("subject"):
        table = {"rowNo": d.trial, "type": "test", "condition1": d.level, "ITI": 500}
        table |= {"key": keys(d.target, 1, 2), "response": keys(d.choice, 1, 2)}
        trials = pd.DataFrame(table | {"RT": d.ms, "correct": d.correct}).to_csv(index=False)
        path = folder / f"4711_24030{person}_10{person}512.csv"
        path.write_text(
            f"GMT_timestamp,browser,age\n2024-03-0{person},Chrome,2{person}\n\n{trials}"
        )
    return folder


@layout
def zipped_folder(data, folder):
    for person, d in data.groupby("subject"):
        table = {"difficulty": d.level, "accuracy": d.correct, "latency": d.ms}
        saved(table, folder / "raw" / f"s{person}.csv")
    return shutil.make_archive(folder / "raw", "zip", folder, "raw")
