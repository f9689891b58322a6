"""Which links a crawler must not follow, because following them may itself do something."""

from dataset.labelling.cues.registry import Cues, cue
from dataset.roles import ACTION

_SENDS_REQUEST = cue("attribute:method")
_INVITES = cue("text:is-invitation", "text:starts-invitation", "text:has-invitation")
_COMMANDS = cue(
    *(f"text:{at}-{group}" for at in ("is", "starts", "has") for group in ("action", "command")),
    *(
        f"{own}:{part}"
        for own in ("class", "icon")
        for part in ("command", "maybe-command", "share")
    ),
    "text:title-starts-action",
    "label:action",
)


def is_command(link: Cues, role: str) -> bool:
    """Whether a link is a command, such as Delete, and no mere invitation, such as Donate."""
    if role == ACTION and link & _COMMANDS and not link & _INVITES:
        return True
    return bool(link & _SENDS_REQUEST)
