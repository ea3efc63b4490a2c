"""Score a guesser that never watches. Usage: python read_questions.py DATA_FOLDER"""

import sys

import mariogen

data = mariogen.load(sys.argv[1])
items = data.questions(subset="HT", split="test")

print(items[0].question, items[0].options, items[0].explanation, sep="\n")
print("Its frames:", data.clip(items[0]).shape)

accuracy = sum(mariogen.score(item.options[0], item) for item in items) / len(items)
print(f"Always taking the first option scores {accuracy:.0%}.")
