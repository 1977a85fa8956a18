"""An Airflow 3 DAG that reads each night's new files, counts what was too late, and checks the ledger.

Set these Airflow variables:
  latecomer_command  the launcher, such as /opt/latecomer/latecomer
  latecomer_config   the job's options, such as a copy of nightly.yaml
  latecomer_input    the folder that the files arrive in
  latecomer_folder   the job's folder, which must be the same on every worker

Each task can be retried, because a command that is run again adds nothing.
"""

from datetime import datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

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
    run >> reconcile >> verify
