// The parts of BigQuery's and Cloud Storage's resources that the console reads.

/**
 * @typedef {{name: string, type: string, mode?: string, description?: string, fields?: Field[]}} Field
 * @typedef {{f: {v: Cell}[]}} Row
 * @typedef {null | string | Row | {v: null | string | Row}[]} Cell
 * @typedef {{schema?: {fields?: Field[]}, rows?: Row[], totalRows?: string}} RowPage
 * @typedef {{projectId: string, datasetId: string, tableId: string}} TableReference
 * @typedef {{reason: string, message: string}} JobError
 * @typedef {{name: string, size: string, updated: string}} StoredObject
 */

/**
 * @typedef {object} Dataset
 * @property {{datasetId: string}} datasetReference
 * @property {string} location
 * @property {string} [description]
 * @property {string} [creationTime]
 */

/**
 * @typedef {object} Table
 * @property {TableReference} tableReference
 * @property {string} type
 * @property {{fields?: Field[]}} [schema]
 * @property {string} [description]
 * @property {string} [numRows]
 * @property {string} [numBytes]
 * @property {string} creationTime
 * @property {string} [lastModifiedTime]
 * @property {{type: string, field?: string}} [timePartitioning]
 * @property {{field: string}} [rangePartitioning]
 * @property {{fields: string[]}} [clustering]
 * @property {{query: string}} [view]
 * @property {{query: string}} [materializedView]
 */

/**
 * @typedef {object} QueryStatistics
 * @property {string} [statementType]
 * @property {string} [totalBytesProcessed]
 * @property {string} [totalBytesBilled]
 * @property {string} [numDmlAffectedRows]
 * @property {TableReference[]} [referencedTables]
 * @property {TableReference} [ddlTargetTable]
 * @property {{fileCount?: string, rowCount?: string}} [exportDataStatistics]
 */

/**
 * @typedef {object} Job
 * @property {{projectId: string, jobId: string, location: string}} jobReference
  * @property {string} [user_email]
 * @property {{notices?: string[]}} [nearquery]

 * @property {{state: string, errorResult?: JobError, errors?: JobError[]}} status
 * @property {object} configuration
 * @property {string} configuration.jobType
 * @property {{query: string, destinationTable?: TableReference}} [configuration.query]
 * @property {{destinationTable: TableReference, sourceUris?: string[]}} [configuration.load]
 * @property {{destinationTable: TableReference}} [configuration.copy]
 * @property {{sourceTable: TableReference, destinationUri?: string, destinationUris?: string[]}} [configuration.extract]
 * @property {object} statistics
 * @property {string} statistics.creationTime
 * @property {string} [statistics.startTime]
 * @property {string} [statistics.endTime]
 * @property {string} [statistics.parentJobId]
 * @property {string} [statistics.numChildJobs]
 * @property {QueryStatistics} [statistics.query]
 * @property {{outputRows?: string, inputFileBytes?: string, badRecords?: string}} [statistics.load]
 * @property {{copiedRows?: string}} [statistics.copy]
 */

export {};
