"""The things that change in the room.

effect       one of them, and its history
known        all of them, beside the history of the gaze
following    how each stands in a new frame
noticing     which of the other changes is a new one, and which is people
reviewing    what a later sight adds to the first
movement     noticing and following, for an effect that never looks the same twice
"""
