"""A slow and obvious model of Evomata's algorithms, in pure Python. It never imports Evomata.

It draws the same random numbers in the same order as the core, so whole runs can be compared.
"""
