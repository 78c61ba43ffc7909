-- AlterTable
ALTER TABLE "Run" ADD COLUMN     "storedAt" TIMESTAMP(3);
