"""The studies of the explore stack."""
