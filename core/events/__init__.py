"""What happened, where and when: Tweet-SCAN and the recommended event finder."""
