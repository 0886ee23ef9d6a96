"""Runs users' Python 2 files on Python 3. doc/python2.md says what they get.

`loading` takes a file through `dialect`, which chooses its meaning, `syntax`, if Python 3 cannot
parse it, and `rewrite`. The other modules are what the result calls, by way of `names`.
"""
