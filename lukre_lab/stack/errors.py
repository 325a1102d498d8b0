"""What goes wrong in a stack that had started."""


class StackFault(Exception):
    """A part of the stack failed during a trial. That is not the agent's doing."""
