"""Runs users' files as Python 2 or as Python 3. doc/reference/python2.md says what they get.

`project` chooses a file's dialect from a `survey` of what the files show. `loading` then hands it
to one of the `runtimes`, which parses it, with `syntax` if Python 3 cannot, and has it rewritten.
The other modules are what the result calls, by way of `names`, `exact` and `undecided.names`.
"""
