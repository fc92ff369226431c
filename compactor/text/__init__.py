"""Language-aware reading of message text: blocks, sentences, words, values and cues."""
