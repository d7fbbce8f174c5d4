"""Journeys and deals, in words, tables and charts."""
