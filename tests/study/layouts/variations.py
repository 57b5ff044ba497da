"""More ways to save a task, each with a twist in its keys, codes or order."""

import numpy as np
import pandas as pd

from layouts.common import draws, keys, layout, levels, saved, with_practice


@layout
def keys_swapped_for_half(data, folder):
    """Odd subjects answer `word` with the left key, and even ones with the right."""
    odd = data.subject % 2 == 1
    table = {"Subject": data.subject, "Mapping": np.where(odd, "A", "B")}
    table |= {"Lexicality": keys(data.target, "W", "NW"), "Quality": levels(data, "clear", "dim")}
    for name, side in (("CRESP", data.target), ("RESP", data.choice)):
        table[f"Target.{name}"] = np.where((side == "left") == odd, "{LEFTARROW}", "{RIGHTARROW}")
    table |= {"Prime.RT": 0, "Target.ACC": data.correct, "Target.RT": data.ms}
    return saved(table, folder / "ldt.txt", sep="\t")


@layout
def psychtoolbox_with_clock_readings(data, folder):
    """A missed trial's time is 0 less the reading of the clock."""
    missed = data.rt > 0.9
    onset = 81_000 + (2 + data.jitter).cumsum()
    table = {"subjID": data.subject, "iTrial": data.trial, "coh": levels(data, 0.256, 0.064)}
    table |= {"stimOn": onset, "respSecs": (onset + data.rt).mask(missed, 0)}
    table |= {"rt": data.rt.mask(missed, -onset), "correct": data.correct.mask(missed, 0)}
    return saved(table, folder / "results.csv"), data[~missed]


@layout
def hddm_stimulus_coding(data, folder):
    table = {"subj_idx": data.subject - 1, "stim": keys(data.target, 0, 1), "rt": data.rt}
    table |= {"response": keys(data.choice, 0.0, 1.0), "dbs": levels(data, 0, 1)}
    table |= {"theta": draws(data).normal(size=len(data))}
    return saved(table, folder / "hddm.csv")


@layout
def recognition_outcomes(data, folder):
    """Accuracy is only given as hit, miss, false alarm or correct rejection."""
    old = data.target == "left"
    sdt = np.where(data.correct == 1, np.where(old, "Hit", "CR"), np.where(old, "Miss", "FA"))
    table = {"Participant": data.subject, "Repetitions": levels(data, 3, 1), "SDT": sdt}
    table |= {"Status": keys(data.target, "old", "new"), "Said": keys(data.choice, "old", "new")}
    return saved(table | {"Latency": data.ms}, folder / "recog.csv")


@layout
def jspsych_buttons(data, folder):
    rows = []
    for person, d in data.groupby("subject"):
        shared = {"prolific_id": f"60a{person}bc9e1f", "trial_type": "html-button-response"}
        rows.append(shared | {"stimulus": "<p>Consent</p>", "response": 0, "rt": 15_000 + person})
        for x in d.itertuples():
            row = {"stimulus": f"img/{x.level}{x.trial}.png", "rt": x.ms, "morph": x.level}
            row |= {"response": int(x.choice == "right"), "answer": int(x.target == "right")}
            rows.append(shared | row)
        survey = {"trial_type": "survey-text", "response": '{"Q0":"fine"}', "rt": 31_000}
        rows.append(shared | survey)
    return saved(rows, folder / "faces.csv")


@layout
def opensesame_in_spanish(data, folder):
    for person, d in with_practice(data).groupby("subject"):
        table = {"fase": np.where(d.practice, "entrenamiento", "experimental")}
        table |= {"congruencia": levels(d, "C", "I"), "correct_teclado": d.correct}
        table |= {"response_teclado": keys(d.choice, "a", "l"), "response_time_teclado": d.ms}
        saved(table | {"subject_nr": person}, folder / f"subject-{person}.csv")
    return folder


@layout
def bids_with_a_row_for_each_event(data, folder):
    for person, d in data.groupby("subject"):
        rows = []
        for x in d.itertuples():
            rows.append({"onset": 4.0 * x.trial, "duration": 0.5, "trial_type": "cue"})
            row = {"onset": 4.0 * x.trial + x.jitter, "duration": x.rt, "trial_type": x.level}
            rows.append(row | {"response_time": x.rt, "accuracy": x.correct})
        name = f"sub-{person:02}/func/sub-{person:02}_task-dots_events.tsv"
        saved(rows, folder / name, sep="\t", na_rep="n/a")
    return folder


@layout
def sorted_within_subjects(data, folder):
    d = data.sort_values(["subject", "level", "trial"])
    table = {"vp": d.subject, "trial": d.trial, "Kongruenz": levels(d, "kon", "inkon")}
    return saved(table | {"Fehler": 1 - d.correct, "RZ": d.ms}, folder / "d.csv", sep=";")


@layout
def inquisit_pronounced_colours(data, folder):
    """Four keys, whose codes nothing pairs with the colours."""
    rng = draws(data)
    ink = rng.integers(4, size=len(data))
    said = np.where(data.correct == 1, ink, (ink + rng.integers(1, 4, len(data))) % 4)
    table = {"subject": data.subject, "blockcode": "testing", "trialnum": data.trial}
    table |= {"values.congruency": levels(data, 1, 2), "response": np.array([32, 33, 36, 37])[said]}
    table |= {"correct": data.correct, "latency": data.ms}
    return saved(table, folder / "stroop.iqdat", sep="\t"), None


@layout
def workbook_with_an_oddball_flag(data, folder):
    """A fifth of the trials are rare ones, and the choice has no telling name."""
    d = data[(data.level == "easy") | (data.trial % 4 == 0)]
    table = {"Probanden-ID": d.subject.map("P{:02}".format), "Deviant": levels(d, 0, 1)}
    table |= {"Ton": keys(d.target, "tief", "hoch"), "Taste": keys(d.choice, "tief", "hoch")}
    pd.DataFrame(table | {"Zeit [ms]": d.ms}).to_excel(folder / "d.xlsx", index=False)
    return folder / "d.xlsx", d
