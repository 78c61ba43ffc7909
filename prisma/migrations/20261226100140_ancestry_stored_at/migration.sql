-- AlterTable
ALTER TABLE "Ancestry" ADD COLUMN "storedAt" DATETIME;
