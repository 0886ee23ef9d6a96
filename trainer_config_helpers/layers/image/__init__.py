"""Layers over images and volumes.

An image is one row, laid out [channel][y][x] (NCHW). Its height and width come from the
`data_layer`; without them most layers take it to be square. A pair of numbers is (x, y).
"""
