# Google Cloud Dataflow. Fill in these three, or give them as flags. Put the job's output on gs:// too.
project:
region:
tempLocation:   # gs://BUCKET/tmp

runner: DataflowRunner
enableStreamingEngine: true
# Return once the job is submitted.
blockOnRun: false
# It is not known whether Dataflow's watermark can overtake a late element between two steps.
# Keeping windows longer changes no verdict, and delays each final row by this much event time.
runnerSlack: 10m
