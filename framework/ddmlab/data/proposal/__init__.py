"""Working out how to read a lab's files: from their values, with names as hints, or by asking."""

from ddmlab.data.proposal import (
    alternatives,
    conditions,
    filters,
    limits,
    responses,
    sources,
    stimuli,
    subjects,
    times,
)
from ddmlab.data.proposal.draft import Asker, Draft, Option, Proposal, Question

__all__ = ["Asker", "Option", "Proposal", "Question", "propose"]


def propose(source: str, ask: Asker, encoding: str | None = None) -> Proposal:
    """The `data` keys and the conditions for a file, a glob or a folder.

    `ask` chooses an option wherever the data leave doubt, or gives None to leave the key open.
    """
    proposal = Proposal(ask, {"encoding": encoding} if encoding else {})
    draft = Draft.of(proposal, sources.load(source, proposal))
    if times.choose(draft):
        filters.drop_practice(draft)
        subjects.choose(draft)
        if responses.choose(draft):
            filters.drop_screens(draft)
            filters.ask_about_kinds(draft)
            filters.ask_about_first_block(draft)
            filters.ask_about_blank_conditions(draft)
            times.choose_unit(draft)
            limits.choose(draft)
            alternatives.ask_if_many(draft)
            conditions.choose(draft)
            stimuli.choose(draft)
    return proposal
