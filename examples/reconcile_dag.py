"""An Airflow 2.4+ DAG that reconciles every hour and then checks the ledger. It has not been run."""

from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator

LATECOMER = "/opt/latecomer/latecomer"
FOLDER = "/data/sales"

with DAG(
    dag_id="latecomer_reconcile",
    schedule="@hourly",
    start_date=datetime(2024, 1, 1),
    catchup=False,
    max_active_runs=1,
    default_args={"retries": 2, "retry_delay": timedelta(minutes=5)},
):
    reconcile = BashOperator(
        task_id="reconcile",
        bash_command=f"{LATECOMER} reconcile {FOLDER} --lookback=7d --retain=30d",
    )
    verify = BashOperator(task_id="verify", bash_command=f"{LATECOMER} verify {FOLDER}")
    reconcile >> verify
