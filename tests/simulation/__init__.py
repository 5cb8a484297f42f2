"""Plays seeded sequences of what people and backhaul do, and checks the five promises after every move.

`python3 -m simulation --help` lists the options; docs/simulation.md is the manual.

move       one move, and its form as text
episodes   the short stories and random options that sequences are drawn from
sequences  a seed's moves
moves/     what each move does: people on the forge, people in their clone, commands
running    runs the binary, interferes with it, and shows the oracle what it did
oracle/    the truth, and the checks of each promise
world      the forge, the clones and all that a sequence remembers
sample     the sample project's files and policy
objects    reads and writes git's files without starting git
merging    how people merge files
tools/     the policy's steps, its agent, and a git that fails
playing    plays a sequence
shrinking  makes a failing sequence short
"""
