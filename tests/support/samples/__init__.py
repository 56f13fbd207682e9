"""Writes the generated files of sample_logs/: python3 -m tests.support.samples"""
