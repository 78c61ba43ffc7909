-- AlterTable
ALTER TABLE "Run" ADD COLUMN "storedAt" DATETIME;
