"""The class that a user's own expert derives from, under the `robust` preset."""

from curiobot.explore.robust.kernel_expert import KernelExpert

__all__ = ["KernelExpert"]
