# Beam's Direct runner, which is also the default. For files of up to some millions of events.
runner: DirectRunner
# These two checks copy every element to catch faults in transforms; they change no result.
enforceImmutability: false
enforceEncodability: false
