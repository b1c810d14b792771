"""Steps, the kinds of answer that they take, and marking."""
