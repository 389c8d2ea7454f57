# A program that embeds Python.

TEST_PRODUCTS += $(BUILD)/tests/python/embedding

$(BUILD)/tests/python/embedding: tests/e2e/python/embedding.c
	@mkdir -p $(@D)
	gcc -O1 -g -Wall -Wextra -o $@ $< -ldl
