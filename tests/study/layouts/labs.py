"""Files as labs' own scripts and spreadsheets leave them."""

import shutil

import numpy as np
import pandas as pd
import pyreadstat
from scipy.io import savemat

from layouts.common import keys, layout, levels, saved, with_practice


@layout
def german_spreadsheet(data, folder):
    table = {
        "Versuchsperson": data.subject.map("VP{:02}".format),
        "Durchgang": data.trial,
        "Bedingung": levels(data, "leicht", "schwer"),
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
    table |= {"set_size": levels(data, 2, 8), "Correct": data.correct}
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
def zipped_folder(data, folder):
    for person, d in data.groupby("subject"):
        table = {"difficulty": d.level, "accuracy": d.correct, "latency": d.ms}
        saved(table, folder / "raw" / f"s{person}.csv")
    return shutil.make_archive(folder / "raw", "zip", folder, "raw")


@layout
def hddm_style(data, folder):
    table = {"subj_idx": data.subject - 1, "stim": data.level, "rt": data.rt}
    return saved(
        table | {"response": data.correct * 1.0, "theta": data.jitter - 0.6}, folder / "h.csv"
    )


@layout
def spss_with_labels(data, folder):
    table = {
        "ppnr": data.subject * 1.0,
        "leeftijd": 20.0 + data.subject,
        "conditie": 1.0 + (data.level == "easy"),
        "goed": data.correct * 1.0,
        "RT": data.ms * 1.0,
    }
    labels = {"conditie": {1: "moeilijk", 2: "makkelijk"}}
    pyreadstat.write_sav(pd.DataFrame(table), folder / "t.sav", variable_value_labels=labels)
    return folder / "t.sav"


@layout
def matlab_struct_for_each_subject(data, folder):
    for person, d in data.groupby("subject"):
        trials = {"coh": np.where(d.level == "easy", 0.512, 0.064), "dir": keys(d.target, 180, 0)}
        trials |= {"choice": keys(d.choice, 1, 2), "cor": d.correct, "rt": d.rt}
        columns = {name: np.asarray(cells) for name, cells in trials.items()}
        savemat(folder / f"S{person:02}.mat", {"data": columns, "screen": {"size": [800, 600]}})
    return folder
