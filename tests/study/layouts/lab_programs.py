"""Files as E-Prime, OpenSesame, PsychoPy and Inquisit write them, and as BIDS lays them out."""

import numpy as np
import pandas as pd

from layouts.common import keys, layout, levels, saved, with_practice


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
        table = pd.DataFrame({"coh": levels(d, 0.4, 0.1), "corrAns": d.target})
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
def one_id_in_every_file(data, folder):
    """Nobody changed the default subject number."""
    for person, d in data.groupby("subject"):
        table = {"subject_nr": 0, "cond": d.level, "correct": d.correct, "response_time": d.ms}
        saved(table, folder / f"subject-{person}.csv")
    return folder


@layout
def psychopy_two_routines(data, folder):
    """The practice loop is just called `trials`, and has a keyboard of its own."""
    d = with_practice(data).query("subject == 1")
    table = {"congruent": (d.level == "easy").astype(int), "corrAns": d.target}
    for suffix, own in (("", d.practice), ("_2", ~d.practice)):
        columns = {
            f"trials{suffix}.thisTrialN": d.trial % 4,
            f"trials{suffix}.thisN": d.trial,
            f"key_resp{suffix}.keys": d.choice,
            f"key_resp{suffix}.corr": d.correct,
            f"key_resp{suffix}.rt": d.rt,
        }
        table |= {name: cells.where(own) for name, cells in columns.items()}
    table |= {"participant": None, "frameRate": 59.97}
    return saved(table, folder / "p.csv"), data[data.subject == 1]


@layout
def inquisit_with_values(data, folder):
    d = with_practice(data)
    table = {
        "computer.platform": "win",
        "time": d.subject.map("1{}:02:33".format),
        "script.subjectid": d.subject * 101,
        "script.groupid": 1,
        "script.sessionid": 1,
        "blockcode": np.where(d.practice, "practiceBlock", "testBlock"),
        "trialcode": d.level + "_" + d.target,
        "values.trialcount": d.trial,
        "values.congruence": (d.level == "easy") + 1,
        "values.iti": (d.jitter * 1000).round(),
        "response": keys(d.choice, 16, 25),
        "correct": d.correct,
        "latency": d.ms,
        "list.accuracy.mean": d.correct.expanding().mean(),
        "expressions.meanRT": d.ms.expanding().mean(),
    }
    return saved(table, folder / "flanker_raw.iqdat", sep="\t")


@layout
def bids_with_outcome_in_trial_type(data, folder):
    """For imaging, the kind of trial also says how it ended."""
    for person, d in data.groupby("subject"):
        outcome = d.correct.map({1: "correct", 0: "incorrect"})
        table = {"onset": 12 * d.trial, "duration": 2, "trial_type": d.level + "_" + outcome}
        table |= {"response_time": d.rt, "correctness": outcome, "StimVar": 2 - d.correct}
        table |= {
            "Stimulus": d.level,
            "cond": "cond00" + (1 + (d.level == "easy") + 2 * d.correct).astype(str),
        }
        name = f"sub-0{person}_task-flanker_run-1_events.tsv"
        saved(table, folder / f"sub-0{person}" / "func" / name, sep="\t")
    return folder


@layout
def eprime_with_two_windows(data, folder):
    """A response may come while the stimulus is on, or after it, and a script adds them up."""
    late = data.ms > 500
    table = {
        "Subject": data.subject,
        "Cond": data.level,
        "Stim.ACC": data.correct.mask(late, 0),
        "Stim.RT": data.ms.mask(late, 0),
        "Mask.ACC": data.correct.where(late, 0),
        "Mask.RT": (data.ms - 500).where(late, 0),
    }
    return saved(table, folder / "export.csv")


@layout
def opensesame_with_a_probe_question(data, folder):
    """The last response of a trial overwrites `response_time`, and it is not the decision."""
    rating = (data.ms.sample(frac=1, random_state=2).to_numpy() * 2.1).round()
    table = {
        "subject_nr": data.subject,
        "condition": data.level,
        "correct": "undefined",
        "correct_target": data.correct,
        "response": 1 + data.trial % 4,
        "response_probe": 1 + data.trial % 4,
        "response_target": keys(data.choice),
        "response_time": rating,
        "response_time_probe": rating,
        "response_time_target": data.ms,
    }
    return saved(table, folder / "all.csv")
