"""The WowWee Rovio."""
