"""On files as programs and labs lay them out, a new study is right or it asks."""

import pytest
from layouts import LAYOUTS, simulated

import ddmlab
from ddmlab.data.proposal import propose

ASKS = {  # the first key that the values leave in doubt
    "french_choices": "subject",
    "matrix_without_header": "subject",
    "psytoolkit_files": "subject",
    "folders_named_for_people": "subject",
    "long_ids_and_phases": "subject",
    "testable_files": "subject",
    "single_letters": "subject",
    "japanese_names": "subject",
    "three_keys_and_accuracy": "subject",
    "two_sessions_with_numbers_reused": "group",
    "lab_js_with_senders": "rt",
    "confidence_database": "rt",
    "eprime_stroop_with_four_keys": "response",
    "psychopy_stroop_with_four_keys": "response",
    "opensesame_in_spanish": "keep",
    "inquisit_pronounced_colours": "response",
    "workbook_with_an_oddball_flag": "response",
    "ratings_beside_the_decision": "rt",
    "two_slides_in_each_trial": "rt",
    "lab_js": "rt",
    "eprime_with_two_windows": "rt",
    "opensesame_with_a_probe_question": "rt",
    "cue_validity_without_names": "response",
    "correct_is_the_answer": "response",
    "block_zero_is_practice": "keep",
    "feedback_as_a_row": "keep",
}


def verdict(name, folder, seed):
    """`right`, or the first key that is asked about. It fails if what is written is wrong."""
    data = simulated(seed)
    written = LAYOUTS[name](data, folder)
    source, expected = written if isinstance(written, tuple) else (written, data)
    proposal = propose(str(source), lambda question: None)
    if proposal.open:
        return proposal.open[0].key
    assert expected is not None, "this layout needs a question"
    trials = ddmlab.read_trials(**proposal.keys)
    table = trials.complete(proposal.drift_by).table.dropna(subset="rt")
    assert len(table) == len(expected), proposal.keys
    assert sorted(table.groupby("subject").rt.sum()) == pytest.approx(
        sorted(expected.groupby("subject").rt.sum())
    )
    right = table.response == (table[proposal.side] > 0) if proposal.side else table.response
    assert right.sum() == expected.get("upper", expected.correct).sum()
    cells = table.groupby(proposal.drift_by).rt.sum().tolist()
    designs = [expected.groupby(by).rt.sum() for by in (["level"], ["level", "target"])]
    assert sorted(cells) in [pytest.approx(sorted(each)) for each in designs], proposal.drift_by
    assert not proposal.caution_by
    assert "rt_range" not in proposal.keys or len(expected) < len(data)
    trials.samples(proposal.drift_by)
    return "right"


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_is_read_right_or_asked_about(name, tmp_path):
    assert verdict(name, tmp_path, seed=0) == ASKS.get(name, "right")
