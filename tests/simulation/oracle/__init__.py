"""Judges what backhaul says and writes, from the files alone. It never asks backhaul.

truth     the forge at one moment, and what follows from its files
call      one run of the binary, as the checks see it
verdicts  the list of checks, and what they found
proof, history, unchecked, privacy, work   the checks of promises 1 to 5
"""
