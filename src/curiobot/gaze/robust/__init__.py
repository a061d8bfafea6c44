"""The model for real cameras and rooms, which finds out by experiment what its looks cause.

frame_timing   the gate: which frames were taken at rest, and at what pose
saliency       what stands out; `vision` finds what changed
effects        follows each effect that it knows, and tells a new one from people
evidence       how well every possible cause accounts for an effect's history
inquiry        from that, the look that should teach most
agenda         which guess or skill is next
causal_search  runs each `trial`, and maps the `coverage` of its looks
repertoire     how a guess becomes one of the `skills`, and when either is given up
appearance     what buttons look like
selection      where to look when the gaze is free
"""
