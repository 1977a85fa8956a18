"""An Airflow 3 DAG that reads each night's new files, counts what was too late, checks the
ledger, and rebuilds the days that have changed.

Set these Airflow variables:
  latecomer_command  the launcher, such as /opt/latecomer/latecomer
  latecomer_config   the job's options, such as a copy of nightly.yaml
  latecomer_input    the folder that the files arrive in
  latecomer_folder   the job's folder, which must be the same on every worker

It keeps the last commit that it has rebuilt from in the variable latecomer_commit. Delete that after
an --overwrite, which starts the commits again.

Each task can be retried, because a command that is run again adds nothing.
"""

import json
import subprocess
from datetime import datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Variable, task

# The shell gets these as variables, so a space or a quote in a path stays part of the path.
PLACES = {
    name.upper(): "{{ var.value.latecomer_%s }}" % name
    for name in ("command", "config", "input", "folder")
}


def latecomer(task_id, arguments, **options):
    return BashOperator(
        task_id=task_id,
        bash_command=f'"$COMMAND" {arguments}',
        env=PLACES,
        append_env=True,
        **options,
    )


def rebuild_day(day):
    """Replace this with whatever rebuilds one local date downstream."""
    print(f"Rebuilding {day}")


@task
def rebuild():
    command = [
        Variable.get("latecomer_command"),
        "changes",
        Variable.get("latecomer_folder"),
        f"--sinceCommit={Variable.get('latecomer_commit', default='0')}",
        "--partitions=1d",
        "--format=json",
    ]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    days = [json.loads(line) for line in printed.splitlines()]
    for day in days:
        rebuild_day(day["partition"])
    # It moves only once every day is rebuilt, so a retry misses none.
    if days:
        Variable.set("latecomer_commit", str(days[-1]["commit"]))


with DAG(
    dag_id="latecomer_nightly",
    schedule="0 2 * * *",
    start_date=datetime(2024, 1, 1),
    catchup=False,
    max_active_runs=1,
    default_args={"retries": 2, "retry_delay": timedelta(minutes=5)},
):
    run = latecomer("run", 'run --incremental --config="$CONFIG" --input="$INPUT" --output="$FOLDER"')
    reconcile = latecomer("reconcile", 'reconcile "$FOLDER" --retain=90d')
    # A ledger that does not balance needs a person, so this is not retried.
    verify = latecomer("verify", 'verify "$FOLDER"', retries=0)
    run >> reconcile >> verify >> rebuild()
