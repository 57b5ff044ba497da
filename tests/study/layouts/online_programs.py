"""Files as jsPsych, Gorilla and other programs for the browser write them."""

import json

import numpy as np
import pandas as pd

from layouts.common import keys, layout, saved, with_practice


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
def gorilla_second_builder(data, folder):
    """A timeout is a row of another kind, and the spreadsheet's columns have a prefix."""
    rows = []
    for x in with_practice(data).itertuples():
        shared = {
            "Participant Public ID": f"k{x.subject}zq81",
            "Participant Private ID": 9_100_000 + x.subject,
            "Trial Number": x.trial,
            "Display": "Practice Trials" if x.practice else "Trials",
            "Spreadsheet: Answer": x.target,
            "Spreadsheet: Congruency": x.level,
        }
        wait = {"Screen": "Fixation", "Response Type": "continue", "Response": None, "Correct": 0}
        rows.append(shared | wait | {"Reaction Time": 250 + 16 * x.jitter})
        answer = {"Response Type": "response", "Response": x.choice, "Correct": x.correct}
        if x.ms >= 1300:
            answer = {"Response Type": "timedOut", "Response": None, "Correct": 0}
        rt = min(x.ms, 1300 + 9 * x.jitter)
        rows.append(shared | answer | {"Screen": "Stimulus", "Reaction Time": rt})
    return saved(rows, folder / "data_exp.csv"), data[data.ms < 1300]


@layout
def jspsych_plugin_with_frames(data, folder):
    rows = []
    for x in data.itertuples():
        shared = {"subject_id": f"x{x.subject}k2m9", "trial_index": x.trial}
        gap = {"trial_type": "html-keyboard-response", "stimulus": "+", "rt": None}
        dots = {"trial_type": "rdk", "rt": x.ms + x.jitter / 1e4, "correct": bool(x.correct)}
        dots |= {
            "response": x.choice[0],
            "correct_choice": x.target[0],
            "frame_rate": 16 + x.jitter,
        }
        dots |= {"coherence": 0.4 if x.level == "easy" else 0.1, "number_of_frames": x.ms // 17}
        rows += [shared | gap, shared | dots | {"coherent_direction": 180 * (x.target == "left")}]
    return saved(rows, folder / "rdk.csv")
