"""What a plugin may say of itself in a report."""

from collections.abc import Sequence

import attrs


@attrs.frozen
class Reference:
    """A work to cite. In a sentence it stands as `cited_as`, such as "Smith, 2000".

    The list of references has its `opening`, then its `source` in italics, then its `ending`.
    """

    cited_as: str
    opening: str
    source: str = ""
    ending: str = ""

    def __str__(self) -> str:
        return self.cited_as


@attrs.frozen
class Description:
    """Whole sentences for the methods section, and the works that they cite.

    `label` is how a selector is shown in findings and figures, such as "BIC". `definition` is a
    short sentence that explains the label to a newcomer, where it first appears.
    """

    methods: str
    references: Sequence[Reference] = ()
    label: str = ""
    definition: str = ""


class Describable:
    def describe_methods(self) -> Description | None:
        """Optional: this plugin's part of a report's methods. Without it, it is only named."""
        return None
