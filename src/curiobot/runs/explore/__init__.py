"""What is particular to runs of the explore stack."""
