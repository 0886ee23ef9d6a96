"""Folders of images: finding the files, and turning each into pixels."""
