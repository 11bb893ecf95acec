"""A user's own agent, on their own tools.

Besides the files that every track has:

definition  `Sandbox`, `Case` and `Outcome`, as a user writes them
tools       a user's function as a tool: its schema, and the check of its arguments
state       one case's true state, and the thread on which a sandbox's code runs
snapshots   copies of a state, and whether it has changed
results     what a tool returned or raised, as an agent is told it
attempt     the calls of one attempt at a case, with their faults and violations
loading     a sandbox's code, from the file or the object that the user names
data_files  what that code reads besides
digests     states and functions as JSON to hash
suites      from a loaded sandbox to the `Suite` that a plan keeps, by running its baseline
planned     a sandbox as a plan holds it, through which another track can play its own
claims      a play as a conversation, whose replies are checked for false claims
records     what is stored of a case
exports     the files that a run writes of its plays
replay      a run's calls, made again for `eba verify --replay`
totals      the scores that a seal or a release may show without the cases
plays       each planned play with its case and cluster, and what its calls show
findings    the report's opening sentences
transcript  one play in words
estimates   differences and rates in which each case counts once
"""

NAME = "sandbox"
