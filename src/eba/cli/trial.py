"""`eba trial`."""

import typer

from eba.cli.trial_analyze import analyze
from eba.cli.trial_assign import assign
from eba.cli.trial_claims import attach, sign
from eba.cli.trial_plan import plan, register
from eba.cli.trial_rehearsal import pool, simulate

app = typer.Typer(help="Plan, assign and analyse a trial with real people.")
app.command()(plan)
app.command()(register)
app.command()(assign)
app.command()(analyze)
app.command()(sign)
app.command()(attach)
app.command()(pool)
app.command()(simulate)
