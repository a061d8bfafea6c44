"""All that the generic code must know of each stack."""
