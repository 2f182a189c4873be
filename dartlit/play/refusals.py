"""Why the page's request is not carried out, in words for the player."""

from collections.abc import Sequence

from dartlit.errors import DartlitError


class RefusedError(DartlitError):
    """A request that makes no sense as things now stand."""


class UnconfirmedError(RefusedError):
    """The page asks the question, and sends the request again as confirmed if the answer is `yes`."""

    def __init__(self, question: str, details: Sequence[str], yes: str) -> None:
        super().__init__(question)
        self.details, self.yes = details, yes
