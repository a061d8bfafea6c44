"""The nodes of the devices, their emulators and the stimulus page."""
