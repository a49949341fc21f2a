"""Fetches RSS and Atom feeds and turns them into posts."""
