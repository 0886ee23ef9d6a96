"""Runs users' files as Python 2 or as Python 3. doc/reference/python2.md describes the behaviour.

Detection: `scanner` reads the files without running them, and looks at their syntax (`dialect`) and
names (`name_hints`). `project` chooses each file's dialect from that.

Execution: `loading` hands a file to one of the `runtimes`, which parses it (`parsing`,
`translator`) and transforms its AST (`rewrite`).

Run-time support: the other modules are what the result calls. `names` has the basic built-ins, and
`full_emulation` adds Python 2's dict order, hashes and random numbers. `undecided` is for files
whose dialect is unknown.
"""

PREFIX = "_py2_"  # Starts the name of each helper that generated code calls.
