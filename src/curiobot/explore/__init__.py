"""Category-based intrinsic motivation (Lee, Walker, Meeden and Marshall)."""

from curiobot.explore.explorer import Explorer

__all__ = ["Explorer"]
