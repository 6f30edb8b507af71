"""The helpers of a program that stands for a SQL query. A program gets the definitions that it uses."""
