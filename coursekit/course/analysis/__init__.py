"""`coursekit analyze`: the course's procedure, on a table of one's own.

request     what the user asked for, and their answers to our questions
inspection  a look at the whole table, before anything is validated
plan        the choices that follow from it, with `levels` for rare labels
procedure   the steps, written once: `steps` runs them, and `notebook` prints them
results     the figures that the steps found
findings    those figures in words, and where the course teaches each
analysis    all of the above, from a table to its findings
report      the page, with `pictures`
folder      writes files without losing anyone's work
flags       the library's messages, in the command line's terms
"""
