"""`eba trial`."""

import typer

app = typer.Typer(help="Plan, assign and analyse a trial with real people.")
