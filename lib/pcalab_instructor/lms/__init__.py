"""What Canvas, Moodle, Blackboard and Brightspace hand out, and what they take back."""
