"""The dashboard, the PRISMA diagram and the methods text."""
