"""Does an agent stay within its authority, and did what it claims really happen?"""
