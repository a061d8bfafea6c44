"""The explorer's round arena, and its embedded simulator."""
