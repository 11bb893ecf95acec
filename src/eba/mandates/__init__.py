"""What an agent may do with its tools: rules, and the one grader that holds calls against them."""
