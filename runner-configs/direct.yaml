# Beam's Direct runner, which is also the default for streams and for files under 64 MiB.
runner: DirectRunner
# These two checks copy every element to catch faults in transforms; they change no result.
enforceImmutability: false
enforceEncodability: false
